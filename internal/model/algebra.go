package model

// LinearAlgebra is how the machine's library multiplies and factors matrices. A workload may override each key.
type LinearAlgebra struct {
	Threads int `key:"threads,positive" needs:"linear-algebra" unless:"workload.threads" max:"1048576" help:"the cores that a rank uses for matrix products, up to its share of the host's; by default 1 in hpl, and all in dgemm and lu"`
	Routines
}

// Routines is the library apart from its threads, which every MPI workload has a key for.
type Routines struct {
	Products
	Factoring
	HideRows    bool `key:"hide_row_communication" needs:"factoring mpi" unless:"workload.hide_row_communication" help:"whether a thread broadcasts a panel along its process row while the update goes on"`
	HideColumns bool `key:"hide_column_communication" needs:"factoring mpi" unless:"workload.hide_column_communication" help:"whether a thread swaps all but the first block of U down its process column while the update goes on"`
}

type Products struct {
	HideA     bool `key:"hide_a" needs:"card-products" unless:"workload.hide_a" help:"whether the next part of matrix A is sent to the card while the chips compute"`
	HostHelps bool `key:"host_helps" needs:"card-products" unless:"workload.host_helps" help:"whether the host's cores compute some rows of a matrix product while the chips compute the rest"`
}

type Factoring struct {
	SolveAsDGEMM     bool `key:"solve_as_dgemm" needs:"factoring" unless:"workload.solve_as_dgemm" help:"whether a triangular solve is done as a recursive inverse and a DGEMM"`
	ContiguousRows   bool `key:"contiguous_rows" needs:"factoring" unless:"workload.contiguous_rows" help:"whether the matrix is stored by rows, which makes row swaps fast and access to columns slow; see node.cache_line"`
	TransposedPanels bool `key:"transposed_panels" needs:"factoring" unless:"workload.transposed_panels" help:"whether the narrowest panels are copied column by column for the pivot search"`
}
