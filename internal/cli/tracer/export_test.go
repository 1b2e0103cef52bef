//go:build linux

package tracer

import "context"

// Diagnostics returns what a compiler says about the recorder, and leaves the library in the cache.
func Diagnostics(ctx context.Context, mpicc string) ([]byte, error) {
	cc, err := probe(ctx, mpicc)
	if err != nil {
		return nil, err
	}
	library, diagnostics, err := cc.compile(ctx)
	if err != nil {
		return nil, err
	}
	cc.saveToCache(ctx, library)
	return diagnostics, nil
}
