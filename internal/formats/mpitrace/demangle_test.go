package mpitrace

import "testing"

func TestASiteIsNamedAsItsSourceNamesIt(t *testing.T) {
	for place, want := range map[string]string{
		"_ZN9LAMMPS_NS9CommBrick12reverse_commEv+0x2e9": "LAMMPS_NS::CommBrick::reverse_comm+0x2e9",
		"_ZN9LAMMPS_NS4CommC1EPNS_6LAMMPSE+0x23c":       "LAMMPS_NS::Comm::Comm+0x23c",
		"_ZN4GridIdLi3EE8exchangeERSt6vectorIdSaIdEE":   "Grid::exchange",
		"_Z3sumIdET_PS0_+0x10":                          "sum+0x10",
		"_ZL4haloPdi.constprop.0+0x1f":                  "halo+0x1f",
		"_Z4nameB5cxx11v+0x8":                           "name+0x8",
		"_ZZ4mainENKUlvE_clEv+0x4":                      "main::{lambda()#1}::operator()+0x4",
		"__halo_mod_MOD_exchange+0x5c":                  "halo_mod::exchange+0x5c",
		"halo_mod_mp_exchange_+0x5c":                    "halo_mod::exchange+0x5c",
		"_ZN9LAMMPS+0x1":                                "_ZN9LAMMPS+0x1",
		"_Z1fv.cpp:12":                                  "_Z1fv.cpp:12",
		"set_mp_size+0x2":                               "set_mp_size+0x2",
		"heat.c:22":                                     "heat.c:22",
	} {
		if got := (Site{Call: "MPI_Send", Place: place}).String(); got != "MPI_Send at "+want {
			t.Errorf("%s: got %q, want %q", place, got, want)
		}
	}
}
