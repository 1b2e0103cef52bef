//go:build linux

package tracer

import "context"

// Remarks returns what a compiler says of the recorder, and leaves that in the cache.
func Remarks(ctx context.Context, mpicc string) ([]byte, error) {
	cc, err := probe(ctx, mpicc)
	if err != nil {
		return nil, err
	}
	library, remarks, err := cc.compile(ctx)
	if err != nil {
		return nil, err
	}
	cc.keep(ctx, library)
	return remarks, nil
}
