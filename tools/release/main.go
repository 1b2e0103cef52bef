// Release writes an archive of the command for each system, and their checksums, into a folder:
//
//	go run ./tools/release dist
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const command = "./cmd/cutthrough"

var systems = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage, in the root of the checkout: go run ./tools/release FOLDER [OS/ARCH...]")
	} else if len(os.Args) > 2 {
		systems = os.Args[2:]
	}
	if err := release(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func release(folder string) error {
	var sums bytes.Buffer
	for _, system := range systems {
		name, archive, err := build(system)
		if err == nil {
			err = errors.Join(os.MkdirAll(folder, 0o777), os.WriteFile(filepath.Join(folder, name), archive, 0o666))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", system, err)
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(folder, name))
	}
	return os.WriteFile(filepath.Join(folder, "SHA256SUMS"), sums.Bytes(), 0o666)
}

func build(system string) (name string, archive []byte, err error) {
	stage, err := os.MkdirTemp("", "cutthrough-release-*")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(stage)
	goos, goarch, _ := strings.Cut(system, "/")
	top, binary := filepath.Join(stage, "cutthrough"), "cutthrough"
	if goos == "windows" {
		binary += ".exe"
	}
	goTool := func(args ...string) ([]byte, error) {
		tool := exec.Command("go", args...)
		tool.Env, tool.Stderr = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0"), os.Stderr
		return tool.Output()
	}
	if _, err := goTool("build", "-buildvcs=auto", "-trimpath", "-ldflags=-s -w", "-o", filepath.Join(top, binary), command); err != nil {
		return "", nil, err
	}
	info, err := buildinfo.ReadFile(filepath.Join(top, binary))
	if err != nil {
		return "", nil, err
	}
	modules, err := goTool("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{else}}Go {{.Root}}{{end}}", command)
	if err != nil {
		return "", nil, err
	}
	if err := errors.Join(addManual(top), addLicences(top, string(modules))); err != nil {
		return "", nil, err
	}
	var out bytes.Buffer
	name = fmt.Sprintf("cutthrough_%s_%s_%s", strings.Trim(info.Main.Version, "()"), goos, goarch)
	if goos == "windows" {
		files := zip.NewWriter(&out)
		name, err = name+".zip", fill(files, stage)
	} else {
		zipped := gzip.NewWriter(&out)
		name, err = name+".tar.gz", errors.Join(fill(tar.NewWriter(zipped), stage), zipped.Close())
	}
	return name, out.Bytes(), err
}

func fill(archive interface {
	AddFS(fs.FS) error
	io.Closer
}, folder string) error {
	return errors.Join(archive.AddFS(os.DirFS(folder)), archive.Close())
}

func addManual(top string) error {
	err := os.CopyFS(filepath.Join(top, "docs"), os.DirFS("docs"))
	for _, name := range []string{"README.md", "CHANGELOG.md", "LICENSE"} {
		text, readErr := os.ReadFile(name)
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(top, name), text, 0o666))
	}
	return err
}

// addLicences takes a line for each package in the binary, with its module's name and folder.
func addLicences(top, modules string) error {
	var all bytes.Buffer
	for _, module := range slices.Compact(slices.Sorted(strings.Lines(modules))) {
		name, folder, found := strings.Cut(strings.TrimSpace(module), " ")
		if !found {
			continue
		}
		entries, err := os.ReadDir(folder)
		i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.Contains(strings.ToUpper(e.Name()), "LICEN") && !e.IsDir() })
		if i < 0 {
			return errors.Join(err, fmt.Errorf("%s has no licence in %s", name, folder))
		}
		text, err := os.ReadFile(filepath.Join(folder, entries[i].Name()))
		if err != nil {
			return err
		}
		fmt.Fprintf(&all, "==== %s\n\n%s\n", name, text)
	}
	return os.WriteFile(filepath.Join(top, "THIRD-PARTY-LICENSES"), all.Bytes(), 0o666)
}
