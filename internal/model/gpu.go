package model

import (
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// A Precision is the format of the numbers that a matrix product multiplies.
type Precision string

const (
	FP64  Precision = "fp64"
	FP32  Precision = "fp32"
	TF32  Precision = "tf32"
	FP16  Precision = "fp16"
	BF16  Precision = "bf16"
	FP8   Precision = "fp8"
	MXFP8 Precision = "mxfp8"
	NVFP4 Precision = "nvfp4"
)

// Precisions lists them from the widest to the narrowest.
var Precisions = []Precision{FP64, FP32, TF32, FP16, BF16, FP8, MXFP8, NVFP4}

// Bytes returns the memory that a number takes, with its share of the scale that a block of them has in common.
func (p Precision) Bytes() float64 {
	switch p {
	case FP64:
		return 8
	case FP32, TF32:
		return 4
	case FP8:
		return 1
	case MXFP8:
		return 1 + 1.0/32
	case NVFP4:
		return 0.5 + 1.0/16
	}
	return 2
}

// ResultBytes returns the usual size of a number in the result of a product.
func (p Precision) ResultBytes() float64 { return max(p.Bytes(), 2) }

// A GPU is a chip of multiprocessors, each of which works on one tile of a kernel's result at a time.
type GPU struct {
	config.Origin
	Multiprocessors int             `key:"multiprocessors,required,positive" max:"65536" help:"the number of multiprocessors (SMs, or AMD's compute units)"`
	Peak            Peaks           `key:"peak,required"`
	MemoryBandwidth units.Bandwidth `key:"memory_bandwidth,required,positive" scales:"card-memory-speed" needs:"gpu-rates|offload" help:"the nominal bandwidth of the GPU's memory"`
	Products        float64         `key:"product_efficiency,positive" needs:"narrow-numbers" default:"70%" max:"1" help:"the share of the FP16 peak that large products reach in a short benchmark; other narrow precisions follow from it"`
	Attention       AttentionShares `key:"attention" needs:"narrow-numbers"`
	LongRun         float64         `key:"long_run,positive" needs:"narrow-numbers" default:"90%" max:"1" help:"the share of a short benchmark's speed that products and attention keep in a run of seconds, under the power limit"`
	Spread          float64         `key:"spread" needs:"training" default:"1.5%" max:"0.15" help:"the standard deviation of the speeds of such GPUs; a training step goes at the pace that the slowest of its GPUs is expected to have"`
	DGEMM           float64         `key:"dgemm_efficiency,positive" needs:"fp64|fp32|offload" default:"80%" max:"1" help:"the share of its own peak that a large product in FP64 or FP32 reaches, in a run of any length"`
	Kernel          float64         `key:"kernel_efficiency,positive" needs:"card-kernels" default:"25%" max:"1" help:"the share of the FP64 peak that a kernel of nbody or of a stream program reaches, which cannot use the matrix units"`
	Launch          sim.Time        `key:"launch" needs:"launches" default:"4 us" max:"1 s" help:"the host's time to launch one kernel, without a framework's own costs"`
}

// AttentionShares are the shares of the FP16 peak that fused attention reaches, going forward over long sequences with heads of 128.
type AttentionShares struct {
	Native   float64 `key:"native,positive" default:"60%" max:"1" help:"the share of the FP16 peak that long attention reaches going forward in a short benchmark, in kernels written for this GPU (flash-te)"`
	Portable float64 `key:"portable,positive" default:"35%" max:"1" help:"the same in FlashAttention 2, which uses only the A100's instructions; flash1 and flash-triton follow from it"`
}

// CheckPrecision refuses a precision that the GPU lacks, which was asked for at some place.
func (g *GPU) CheckPrecision(precision Precision, at diag.Pos) error {
	if g.Peak.Of(precision) != 0 {
		return nil
	}
	var has []string
	for _, p := range Precisions {
		if g.Peak.Of(p) != 0 {
			has = append(has, string(p))
		}
	}
	return at.Errorf("the GPU has no %s", precision).Hint("choose from %s, or give machine.node.accelerator.gpu.peak.%s", strings.Join(has, ", "), precision)
}

// Peaks are a GPU's nominal rates in dense matrix products. A precision that it lacks has none.
type Peaks struct {
	FP64  units.FlopRate `key:"fp64,required,positive" scales:"gpu-speed" needs:"fp64|offload" help:"the peak of dense matrix products in FP64"`
	FP32  units.FlopRate `key:"fp32,positive" scales:"gpu-speed" needs:"fp32" help:"the peak in FP32; a precision that is left out is one that the GPU lacks"`
	TF32  units.FlopRate `key:"tf32,positive" scales:"gpu-speed" needs:"tf32" help:"the peak in TF32"`
	FP16  units.FlopRate `key:"fp16,required,positive" scales:"gpu-speed" needs:"narrow-numbers" help:"the peak in FP16"`
	BF16  units.FlopRate `key:"bf16,positive" scales:"gpu-speed" needs:"bf16" help:"the peak in BF16"`
	FP8   units.FlopRate `key:"fp8,positive" scales:"gpu-speed" needs:"fp8" help:"the peak in FP8"`
	MXFP8 units.FlopRate `key:"mxfp8,positive" scales:"gpu-speed" needs:"mxfp8" help:"the peak in FP8 with a scale for each 32 numbers"`
	NVFP4 units.FlopRate `key:"nvfp4,positive" scales:"gpu-speed" needs:"nvfp4" help:"the peak in FP4 with a scale for each 16 numbers"`
}

// Of returns the peak in one precision, or 0.
func (p *Peaks) Of(precision Precision) units.FlopRate {
	switch precision {
	case FP64:
		return p.FP64
	case FP32:
		return p.FP32
	case TF32:
		return p.TF32
	case FP16:
		return p.FP16
	case BF16:
		return p.BF16
	case FP8:
		return p.FP8
	case MXFP8:
		return p.MXFP8
	case NVFP4:
		return p.NVFP4
	}
	return 0
}
