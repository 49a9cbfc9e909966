// Package web downloads files from http(s):// URLs, and asks whether they have changed. It owns the rules for which of a server's
// validators can be trusted.
//
// A download is whole or fails. Errors do not name the URL that was asked for, and hold no password or query.
package web
