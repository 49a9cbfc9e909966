// Release builds an archive of the program and a Python wheel for each platform, and a file of their checksums.
//
//	go run ./cmd/release [-targets linux/amd64,…] [-out FOLDER]
//
// It runs at the top of a git clone, whose tag or commit names the version. After a failure it prints the cause and exits with 1.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	targets := flag.String("targets", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64", "the platforms, with commas between")
	out := flag.String("out", "dist", "the folder for the archives and wheels")
	flag.Parse()
	log.SetFlags(0)
	if err := release(strings.Split(*targets, ","), *out); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(targets []string, out string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, target := range targets {
		products, err := buildTarget(target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		for _, p := range products {
			if err := os.WriteFile(filepath.Join(out, p.name), p.content, 0o644); err != nil {
				return err
			}
			fmt.Println(filepath.Join(out, p.name))
			sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(p.content), p.name)
		}
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}
