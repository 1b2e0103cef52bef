// Package model declares the keys of a model file, and checks each value that can be checked alone.
//
// Package config, below it, parses YAML into a tree whose values keep their positions. It merges trees, evaluates
// ${...}, and decodes a tree into structs by their tags. [Decode] uses it to fill a [Model], whose [Machine] the later
// groups read. A workload's keys stay undecoded here, because each kind of workload declares its own.
package model
