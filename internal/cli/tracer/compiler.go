package tracer

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
)

//go:embed pmpi
var source embed.FS

// With --as-needed, the recorder does not bring MPI into processes that lack it.
var compilerFlags = []string{"-std=gnu11", "-O1", "-Wall", "-Wextra", "-shared", "-fPIC", "-fvisibility=hidden", "-pthread", "-Wl,--as-needed"}

type compiler struct {
	path   string
	family family
	// macros are those of mpi.h and of the compiler itself, and so identify their versions and the processor's architecture.
	macros []byte
}

// chooseCompiler returns the compiler that is named, or else the first that suits a command.
func chooseCompiler(ctx context.Context, named string, c *command) (*compiler, error) {
	if named != "" {
		cc, err := probe(ctx, named)
		if err == nil && c.program.family != "" && c.program.family != cc.family {
			return nil, mismatchError(c.program.word, string(c.program.family), cc)
		}
		return cc, err
	}
	wanted := cmp.Or(c.program.family, c.launcher.family)
	candidates := []string{"mpicc", "mpicc.openmpi", "mpicc.mpich"}
	if c.launcher.path != "" {
		candidates = append([]string{filepath.Join(filepath.Dir(c.launcher.path), "mpicc")}, candidates...)
	}
	var broken error
	for _, name := range candidates {
		if _, err := exec.LookPath(name); err != nil {
			continue
		}
		cc, err := probe(ctx, name)
		if err == nil && (wanted == "" || wanted == cc.family) {
			return cc, nil
		}
		broken = cmp.Or(broken, err)
	}
	return nil, cmp.Or[error](broken, diag.Errorf("there is no mpicc of %s to compile the recorder with", cmp.Or(wanted, "any MPI")).
		Hint("load the MPI's module, install libopenmpi-dev or libmpich-dev, or name the compiler with --mpicc"))
}

func probe(ctx context.Context, name string) (*compiler, error) {
	path, err := exec.LookPath(name)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, diag.Errorf("there is no compiler %s", name).Hint("check --mpicc and MPICC, which name one program, without arguments")
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, path, "-E", "-dM", "-x", "c", "-")
	command.Stdin, command.Stderr = strings.NewReader("#include <mpi.h>\n"), &stderr
	command.WaitDelay = stopAfter
	cc := &compiler{path: path, family: mpich}
	if cc.macros, err = command.Output(); err != nil {
		first, _, _ := strings.Cut(stderr.String(), "\n")
		return nil, cmp.Or[error](ctx.Err(), diag.Errorf("%s cannot compile with mpi.h: %s", name, cmp.Or(first, err.Error())).
			Hint("install a C compiler and the MPI's headers, or name another compiler with --mpicc"))
	}
	if bytes.Contains(cc.macros, []byte("#define OPEN_MPI ")) {
		cc.family = openMPI
	}
	return cc, nil
}

// install returns the path of a recorder, which it copies to the folder that all ranks share.
func (cc *compiler) install(ctx context.Context, folder string, progress io.Writer) (string, error) {
	cachePath := cc.cachePath()
	library, err := os.ReadFile(cachePath)
	isCached := err == nil
	if !isCached {
		fmt.Fprintf(progress, "Compiling the recorder with %s.\n", cc.path)
		if library, _, err = cc.compile(ctx); err != nil {
			return "", err
		}
		isCached = cc.saveToCache(ctx, library)
	}
	const separators = " :" // LD_PRELOAD's
	if !strings.ContainsAny(folder, separators) {
		path := filepath.Join(folder, "recorder.so")
		return path, fileio.WriteString(ctx, path, string(library))
	}
	if isCached && !strings.ContainsAny(cachePath, separators) {
		return cachePath, nil
	}
	return "", diag.Errorf("a library cannot be preloaded from %s", filepath.Dir(folder)).Hint("name a folder without spaces or colons with --dir")
}

// saveToCache reports whether a library could be cached.
func (cc *compiler) saveToCache(ctx context.Context, library []byte) bool {
	path := cc.cachePath()
	return path != "" && os.MkdirAll(filepath.Dir(path), 0o755) == nil && fileio.WriteString(ctx, path, string(library)) == nil
}

// cachePath returns where this source, built by this compiler, belongs in the user's cache, if there is one.
func (cc *compiler) cachePath() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	hash := sha256.New()
	target, _ := filepath.EvalSymlinks(cc.path)
	fmt.Fprintln(hash, target, compilerFlags, string(cc.macros))
	names, _ := fs.Glob(source, "pmpi/*")
	for _, name := range names {
		text, _ := source.ReadFile(name)
		fmt.Fprintln(hash, name, string(text))
	}
	return filepath.Join(cache, "cutthrough", fmt.Sprintf("recorder-%.12x.so", hash.Sum(nil)))
}

// compile returns the library, and the compiler's diagnostics.
func (cc *compiler) compile(ctx context.Context) (library, diagnostics []byte, err error) {
	folder, err := os.MkdirTemp("", "cutthrough-*")
	if err == nil {
		defer os.RemoveAll(folder)
		err = os.CopyFS(folder, source)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("cannot compile the recorder (set TMPDIR to a folder with room): %w", err)
	}
	files, _ := fs.Glob(source, "pmpi/*.c")
	command := exec.CommandContext(ctx, cc.path, slices.Concat(compilerFlags, []string{"-o", "recorder.so"}, files, []string{"-ldl"})...)
	command.Dir, command.WaitDelay = folder, stopAfter
	if diagnostics, err = command.CombinedOutput(); err != nil {
		return nil, nil, cmp.Or(ctx.Err(), fmt.Errorf("%s cannot compile the recorder: %w\n%.2000s", cc.path, err, diagnostics))
	}
	library, err = os.ReadFile(filepath.Join(folder, "recorder.so"))
	return library, diagnostics, err
}
