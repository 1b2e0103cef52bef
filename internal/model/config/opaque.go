package config

import (
	"fmt"

	"go.starlark.net/starlark"
)

// An Opaque is a Starlark value that a script can only pass on; the string names its type. A struct embeds one to become a value.
// If starlark.UnpackArgs fills in pointers to that struct, give it its own Type method, since errors call Type on a nil pointer.
type Opaque string

func (o Opaque) String() string        { return "<" + string(o) + ">" }
func (o Opaque) Type() string          { return string(o) }
func (o Opaque) Freeze()               {}
func (o Opaque) Truth() starlark.Bool  { return true }
func (o Opaque) Hash() (uint32, error) { return 0, fmt.Errorf("unhashable type: %s", string(o)) }
