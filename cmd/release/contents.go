package main

import (
	"debug/buildinfo"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// member is a file in an archive, and where it is on disk.
type member struct {
	name, from string
	mode       os.FileMode
}

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|notice|copying|patents)`)

func output(env []string, program string, args ...string) (string, error) {
	command := exec.Command(program, args...)
	command.Env, command.Stderr = append(os.Environ(), env...), os.Stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", program, args[0], err)
	}
	return string(out), nil
}

// product is a file of a release.
type product struct {
	name    string
	content []byte
}

// build is the program for one target.
type build struct {
	system, arch, version string
	program               member
	// licences are those of the modules that it was linked from.
	licences []member
}

// buildTarget builds the program for OS/ARCH. It packs that in an archive and, if Python has a tag for the target, in a wheel.
func buildTarget(target string) ([]product, error) {
	scratch, err := os.MkdirTemp("", "reprise-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	b, err := compile(target, scratch)
	if err != nil {
		return nil, err
	}
	archive, err := b.archive()
	if err != nil {
		return nil, err
	}
	if platformTags[target] == nil {
		log.Printf("release: %s gets no wheel, since no platform tag is listed for it", target)
		return []product{archive}, nil
	}
	wheel, err := b.wheel(platformTags[target])
	return []product{archive, wheel}, err
}

func compile(target, scratch string) (b build, err error) {
	b.system, b.arch, _ = strings.Cut(target, "/")
	b.program = member{"reprise", filepath.Join(scratch, "reprise"), 0o755}
	if b.system == "windows" {
		b.program.name = "reprise.exe"
	}
	env := []string{"CGO_ENABLED=0", "GOOS=" + b.system, "GOARCH=" + b.arch}
	if _, err := output(env, "go", "build", "-trimpath", "-buildvcs=true", "-ldflags=-s -w", "-o", b.program.from, "./cmd/reprise"); err != nil {
		return b, err
	}
	info, err := buildinfo.ReadFile(b.program.from)
	if err != nil {
		return b, err
	}
	b.version = info.Main.Version
	b.licences, err = licences(info)
	return b, err
}

// archive packs the program with the manual, the examples and the licences.
func (b build) archive() (product, error) {
	members, err := tracked("README.md", "CHANGELOG.md", "LICENSE", "docs", "examples", ":!*_test.go")
	if err != nil {
		return product{}, err
	}
	pack, suffix := packTar, ".tar.gz"
	if b.system == "windows" {
		pack, suffix = packZip, ".zip"
	}
	folder := fmt.Sprintf("reprise_%s_%s_%s", b.version, b.system, b.arch)
	content, err := pack(folder, slices.Concat(b.licences, members, []member{b.program}))
	return product{folder + suffix, content}, err
}

// tracked returns the files that git tracks among some paths. The others include warehouses and Python's caches.
func tracked(paths ...string) (members []member, err error) {
	listed, err := output(nil, "git", append([]string{"ls-files", "-z"}, paths...)...)
	if err != nil {
		return nil, err
	}
	for file := range strings.SplitSeq(strings.TrimSuffix(listed, "\x00"), "\x00") {
		members = append(members, member{file, file, 0o644})
	}
	return members, nil
}

// licences finds those of the modules that a program was linked from.
func licences(info *buildinfo.BuildInfo) (members []member, err error) {
	args := []string{"list", "-m", "-f", "{{.Path}} {{.Dir}}"}
	for _, module := range info.Deps {
		args = append(args, module.Path)
	}
	listed, err := output(nil, "go", args...)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(listed) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		files, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if !file.IsDir() && licenceName.MatchString(file.Name()) {
				members = append(members, member{path.Join("licenses", module, file.Name()), filepath.Join(dir, file.Name()), 0o644})
			}
		}
	}
	return members, nil
}
