// Package jsonpath finds values in JSON text. Only Parse fails. Find and Valid say whether the text is JSON.
package jsonpath
