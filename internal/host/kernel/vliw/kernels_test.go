package vliw

import (
	"cmp"
	"math/rand/v2"

	"github.com/cutthrough-sim/cutthrough/internal/host/kernel"
)

type builder struct{ kernel.Graph }

func build(body func(b *builder)) *kernel.Graph {
	b := builder{kernel.Graph{Name: "sample"}}
	body(&b)
	return &b.Graph
}

func (b *builder) op(code kernel.Code, args ...int32) int32 {
	op := kernel.Op{Code: code}
	copy(op.Args[:], args)
	b.Ops = append(b.Ops, op)
	return int32(len(b.Ops) - 1)
}

func (b *builder) read() int32   { return b.op(kernel.Read) }
func (b *builder) write(a int32) { b.op(kernel.Write, a) }

func (b *builder) reads(count int) (words []int32) {
	for range count {
		words = append(words, b.read())
	}
	return words
}

// chain applies code again and again to its own result.
func chain(code kernel.Code, length int) *kernel.Graph {
	return build(func(b *builder) {
		x := b.read()
		y := x
		for range length {
			y = b.op(code, y, x, x)
		}
		b.write(y)
	})
}

// randomKernel draws from every code, and writes whatever would be unused.
func randomKernel(r *rand.Rand) *kernel.Graph { return randomKernelWith(r, nil) }

func randomKernelWith(r *rand.Rand, substitutes map[kernel.Code]kernel.Code) *kernel.Graph {
	return build(func(b *builder) {
		values, isUsed := b.reads(1+r.IntN(12)), map[int32]bool{}
		for range 5 + r.IntN(200) {
			code := kernel.Code(r.IntN(int(kernel.Total) + 1))
			if r.IntN(2) == 0 {
				code = kernel.Add + kernel.Code(r.IntN(3))
			}
			code = cmp.Or(substitutes[code], code)
			args := make([]int32, code.Operands())
			for i := range args {
				args[i] = values[len(values)-1-r.IntN(min(len(values), 16))]
				isUsed[args[i]] = true
			}
			if v := b.op(code, args...); code != kernel.Write && code != kernel.Emit && code != kernel.Total {
				values = append(values, v)
			}
		}
		for _, v := range values {
			if !isUsed[v] {
				b.write(v)
			}
		}
	})
}

// randomElementKernel has no conditional streams and no running sums, and two inputs.
func randomElementKernel(r *rand.Rand) *kernel.Graph {
	g := randomKernelWith(r, map[kernel.Code]kernel.Code{kernel.Take: kernel.Total, kernel.Emit: kernel.Multiply, kernel.Running: kernel.Add})
	g.Inputs, g.Outputs = make([]kernel.Port, 2), make([]kernel.Port, 1)
	for i := range g.Ops {
		op := &g.Ops[i]
		switch op.Code {
		case kernel.Write:
			g.Outputs[0].Width++
		case kernel.Read:
			op.Port = r.Int32N(2)
			g.Inputs[op.Port].Width++
		}
	}
	return g
}

// water has the shape of the forces between one molecule and some neighbours.
func water(neighbours int) *kernel.Graph {
	return build(func(b *builder) {
		charge, zero := b.op(kernel.Constant), b.op(kernel.Constant)
		centre, energy := b.reads(9), zero
		pull := [9]int32{zero, zero, zero, zero, zero, zero, zero, zero, zero}
		for range neighbours {
			other := b.reads(9)
			push := [9]int32{zero, zero, zero, zero, zero, zero, zero, zero, zero}
			for pair := range 9 {
				i, j, square := pair/3*3, pair%3*3, zero
				var d [3]int32
				for k := range d {
					d[k] = b.op(kernel.Subtract, centre[i+k], other[j+k])
					square = b.op(kernel.Add, square, b.op(kernel.Multiply, d[k], d[k]))
				}
				inverse := b.op(kernel.InverseSqrt, square)
				potential := b.op(kernel.Multiply, charge, inverse)
				energy = b.op(kernel.Add, energy, potential)
				scale := b.op(kernel.Multiply, potential, b.op(kernel.Multiply, inverse, inverse))
				for k := range d {
					force := b.op(kernel.Multiply, scale, d[k])
					pull[i+k] = b.op(kernel.Add, pull[i+k], force)
					push[j+k] = b.op(kernel.Subtract, push[j+k], force)
				}
			}
			for _, force := range push {
				b.write(force)
			}
		}
		for _, force := range pull {
			b.write(force)
		}
		b.op(kernel.Total, energy)
	})
}
