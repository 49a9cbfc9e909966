// Package bucket lends a measure some folders on an S3 server, and loopback proxies that make the server seem far away.
package bucket
