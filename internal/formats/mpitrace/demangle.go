package mpitrace

import (
	"regexp"

	"github.com/ianlancetaylor/demangle"
)

// A symbol ends a site's name, but for its offset. Fortran's are gfortran's __MODULE_MOD_NAME and Intel's MODULE_mp_NAME_.
var (
	cxxSymbol     = regexp.MustCompile(`(^| )(_Z[\w.$]+)(\+0x[0-9a-f]+)?$`)
	fortranSymbol = regexp.MustCompile(`(^| )(?:__([a-z]\w*)_MOD_([\w.]+)|([a-z]\w*)_mp_(\w+)_)(\+0x[0-9a-f]+)?$`)
	abiTag        = regexp.MustCompile(`\[abi:\w+\]`)
)

// Demangle names the function in a site's name as its source does, as in "LAMMPS_NS::Input::file+0x67". It leaves out
// the types of arguments and of templates, which can fill a screen. Traces keep the symbols as the linker has them.
func Demangle(site string) string {
	const longest = 10 // as a power of 2; a short symbol can stand for a name of any length
	found := cxxSymbol.FindStringSubmatchIndex(site)
	if found == nil {
		return fortranSymbol.ReplaceAllString(site, "$1$2$4::$3$5$6")
	}
	from, to := found[4], found[5]
	name := demangle.Filter(site[from:to], demangle.NoParams, demangle.NoTemplateParams, demangle.NoEnclosingParams, demangle.MaxLength(longest))
	return site[:from] + abiTag.ReplaceAllString(name, "") + site[to:]
}
