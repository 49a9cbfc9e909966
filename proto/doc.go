// Package proto holds the protobuf messages that clients, controllers and workers exchange. The Go code is generated
// and committed; run `go generate ./proto` after changing a .proto file.
package proto

//go:generate go tool -modfile=../tools/go.mod buf generate
