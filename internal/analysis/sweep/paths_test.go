package sweep

import "testing"

func TestFoldersAreHidden(t *testing.T) {
	h := newFolderHider(
		[]string{"/home/ann/my plans/m.yaml", "../shared/x.star", "traces/cg/0.txt", "/data/lu/index.txt", "/data/cg/index.txt", "/data/cg/", "fat-tree", "/scratch/out/"},
		[]string{"--sbatch=--error=/home/ann/logs/e.txt", "workload={kind: script, file: /home/ann/never/read.star}"})
	for text, want := range map[string]string{
		"/home/ann/my plans/m.yaml:3:1: see ../shared/x.star": "m.yaml:3:1: see x.star",
		"workload=/data/lu/index.txt,/data/cg/index.txt":      "workload=lu/index.txt,cg/index.txt",
		"/data/{app}/index.txt":                               "{app}/index.txt",
		"--out=/scratch/out/":                                 "--out=out/",
		"--sbatch=--error=/home/ann/logs/e.txt":               "--sbatch=--error=e.txt",
		`cannot read "/home/ann/never/read.star"`:             `cannot read "read.star"`,
		"traces/cg/0.txt at 100 Gb/s on r1/data/b0":           "traces/cg/0.txt at 100 Gb/s on r1/data/b0",
	} {
		if got := h.hide(text); got != want {
			t.Errorf("%q becomes %q, want %q", text, got, want)
		}
	}
}
