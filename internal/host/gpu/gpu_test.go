package gpu_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/host/gpu"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func accelerator(t *testing.T, name string) *model.Accelerator {
	s, err := simulation.Load(t.Context(), []string{"pc", name}, simulation.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return s.Model.Machine.Node.Accelerator
}

// card returns a built-in GPU as it is in a short benchmark.
func card(t *testing.T, name string) *gpu.Device {
	a := accelerator(t, name)
	a.GPU.LongRun = 1
	return gpu.New(a)
}

func TestALongRunSlowsOnlyNarrowArithmetic(t *testing.T) {
	hot := accelerator(t, "h100")
	hot.GPU.LongRun = 0.8
	slowdown := func(price func(*gpu.Device) float64) float64 { return price(gpu.New(hot)) / price(card(t, "h100")) }
	product := func(m int, p model.Precision) float64 {
		return slowdown(func(d *gpu.Device) float64 { return d.Product(gpu.Product{M: m, N: 16384, K: 16384, Precision: p}) })
	}
	attention := gpu.Attention{Batch: 8, Queries: 8192, Keys: 8192, Heads: 32, KVHeads: 8, HeadSize: 128, Kernel: "flash2"}
	testkit.Near(t, slowdown(func(d *gpu.Device) float64 { return d.Attention(attention) }), 1.25, 1e-3, "attention")
	testkit.Near(t, slowdown(func(d *gpu.Device) float64 { return d.Roofline(1e13, 0, model.FP8) }), 1.25, 1e-3, "a kernel of unknown shape")
	testkit.Near(t, product(16384, model.BF16), 1.25, 1e-3, "a large product")
	testkit.Near(t, product(16, model.BF16), 1, 1e-9, "a product that waits for memory")
	testkit.Near(t, product(16384, model.FP64), 1, 1e-9, "a product in FP64")
}

func TestNoKernelBeatsThePeakOrTheMemory(t *testing.T) {
	var cards []*model.Accelerator
	for _, name := range []string{"a100", "a100-40gb", "h100", "gh200", "h200", "b200", "gb200", "gb300", "mi250x"} {
		cards = append(cards, accelerator(t, name))
	}
	testkit.Property(t, 500, func(t *rapid.T) {
		spec := rapid.SampledFrom(cards).Draw(t, "card")
		d, side, bandwidth := gpu.New(spec), rapid.IntRange(1, 70_000), float64(spec.GPU.MemoryBandwidth)
		precision := rapid.SampledFrom(model.Precisions).Filter(func(p model.Precision) bool { return d.Peak(p) != 0 }).Draw(t, "precision")
		p := gpu.Product{Batch: rapid.IntRange(1, 64).Draw(t, "batch"), M: side.Draw(t, "m"), N: side.Draw(t, "n"), K: side.Draw(t, "k"), Precision: precision}
		least := float64(p.Batch) * max(float64(2*p.M*p.N*p.K)/d.Peak(precision), float64(p.M*p.K+p.K*p.N+p.M*p.N)*precision.Bytes()/bandwidth)
		seconds := d.Product(p)
		if p.K++; !(seconds > least) || d.Product(p) < seconds {
			t.Errorf("%g s is under %g s, or over the %g s of a longer product", seconds, least, d.Product(p))
		}
		a := gpu.Attention{Batch: p.Batch, Queries: p.M, Keys: p.M + p.N, Heads: 8, KVHeads: 2, HeadSize: rapid.IntRange(1, 256).Draw(t, "head"),
			IsCausal: true, Kernel: rapid.SampledFrom([]string{"flash1", "flash-triton", "flash2", "flash-te"}).Draw(t, "kernel")}
		least = 4 * float64(a.Batch*a.Heads*a.HeadSize) * float64(a.Queries) * (float64(a.Keys) - float64(a.Queries)/2) / d.Peak(model.FP16)
		causal := d.Attention(a)
		if a.IsCausal = false; !(causal > least) || d.Attention(a) < causal {
			t.Errorf("causal attention's %g s are under %g s, or over the %g s of all tiles", causal, least, d.Attention(a))
		}
	})
}

func TestTheShapeOfAProductMatters(t *testing.T) {
	d := card(t, "a100")
	bf16 := func(m, n, k int) float64 { return d.Product(gpu.Product{M: m, N: n, K: k, Precision: model.BF16}) }
	testkit.Near(t, 2*16384*16384*16384/bf16(16384, 16384, 16384), 0.805*312e12, 1e-3, "the rate of a huge product")
	// 12 x 9 tiles of 128 x 256 fill its 108 multiprocessors once.
	if full, over := bf16(12*128, 9*256, 4096), bf16(12*128+1, 9*256, 4096); over < 1.15*full {
		t.Errorf("one row beyond a wave takes %g s, against %g s", over, full)
	}
	if rate := 2 * 512 * 512 * 65536 / bf16(512, 512, 65536); rate < 150e12 {
		t.Errorf("a weight's gradient of 8 tiles runs at %g flop/s, so K was not split", rate)
	}
	if long, short := bf16(8192, 8192, 4096), 32*bf16(8192, 8192, 128); short < 1.8*long {
		t.Errorf("32 short products take %g s, and one long one %g s", short, long)
	}
	thin := gpu.Product{M: 16, N: 16384, K: 16384, Precision: model.BF16}
	if !d.IsMemoryBound(thin) || d.IsMemoryBound(gpu.Product{M: 1024, N: 16384, K: 16384, Precision: model.BF16}) {
		t.Error("only the thin product should wait for memory")
	}
	adding := gpu.Product{M: 8192, N: 8192, K: 128, Precision: model.BF16, ResultBytes: 4, Accumulates: true}
	testkit.Near(t, d.Product(adding), 8192*8192*8/(0.75*2.039e12), 0.03, "a short product that adds to FP32")
}

func TestThePowerLimitHoldsBackNarrowNumbers(t *testing.T) {
	d := card(t, "gb300")
	rate := func(p model.Precision) float64 {
		return 1 / d.Product(gpu.Product{M: 32768, N: 32768, K: 32768, Precision: p})
	}
	testkit.Near(t, rate(model.FP8)/rate(model.BF16), 1.8, 0.05, "FP8 over BF16")
	testkit.Near(t, rate(model.NVFP4)/rate(model.BF16), 2.7*math.Sqrt(1.5), 0.02, "NVFP4, whose peak is 6 times as high, over BF16")
}

func TestAttentionFollowsItsTiles(t *testing.T) {
	a100, h100 := card(t, "a100"), card(t, "h100")
	long := gpu.Attention{Batch: 4, Queries: 65536, Keys: 65536, Heads: 32, KVHeads: 8, HeadSize: 128, Kernel: "flash-te"}
	with := func(change func(*gpu.Attention)) gpu.Attention {
		a := long
		change(&a)
		return a
	}
	whole := h100.Attention(long)
	testkit.Near(t, h100.Attention(with(func(a *gpu.Attention) { a.IsCausal = true })), whole/2, 0.02, "causal attention")
	testkit.Near(t, h100.Attention(with(func(a *gpu.Attention) { a.IsBackward = true })), 3*whole, 0.15, "the backward pass")
	if half := h100.Attention(with(func(a *gpu.Attention) { a.HeadSize = 64 })); half < 0.55*whole {
		t.Errorf("heads of 64 take %g s and those of 128 %g s, as if softmax were free", half, whole)
	}
	portable := with(func(a *gpu.Attention) { a.Kernel = "flash2" })
	if a100.Attention(portable) != a100.Attention(long) || h100.Attention(portable) < 1.25*whole {
		t.Error("FlashAttention 2 should be as fast as any on the A100, and slower on the H100")
	}
	one := gpu.Attention{Batch: 1, Queries: 4096, Keys: 4096, Heads: 1, KVHeads: 1, HeadSize: 128, Kernel: "flash-te"}
	four := one
	four.Heads = 4
	testkit.Near(t, h100.Attention(four), h100.Attention(one), 1e-9, "four heads, which still fit in one wave")
}
