package cabling_test

import (
	"strings"
	"testing"
)

func TestEveryFormOfATreeGivesOneCabling(t *testing.T) {
	const (
		want = "a-s1:0 b-s2:0 c-s3:0 s1:1-m:0 s2:1-m:1 s3:1-top:1 m:2-top:0"
		tree = `  tree:
    switches:
      - {switch: s1, nodes: a, children: ""}
      - {switch: s2, nodes: [b]}
      - {switch: s3, nodes: c}
      - {switch: m, children: "s[1-2]"}
      - {switch: top, children: "m,s3"}
`
		blocks = "- topology: racks\n  block: {blocks: [{block: r, nodes: z}]}\n"
	)
	for _, text := range []string{
		"SwitchName=s1 Nodes=a\nSwitchName=s2 Nodes=b\nSwitchName=s3 Nodes=c\nSwitchName=m Switches=s[1-2]\nSwitchName=top Switches=m,s3",
		`SwitchName=s1 Level=0 LinkSpeed=1 Nodes=a Switches=(null)
SwitchName=s2 Level=0 LinkSpeed=1 Nodes=b
SwitchName=s3 Level=0 LinkSpeed=1 Nodes=c
SwitchName=m Level=1 LinkSpeed=1 Nodes=a,b Switches=s[1-2]
SwitchName=top Level=2 LinkSpeed=1 Nodes=a,b,c Switches=m,s3`,
		"---\n" + blocks + "- topology: main\n  cluster_default: true\n" + tree,
		"- topology: none\n  cluster_default: true\n  flat: true\n- topology: main\n" + tree + blocks,
		`[{"topology": "main", "tree": {"switches": [{"switch": "s1", "nodes": "a"}, {"switch": "s2", "nodes": "b"}, {"switch": "s3", "nodes": "c"},
  {"switch": "m", "children": "s1,s2"}, {"switch": "top", "children": "m,s3"}]}}]`,
	} {
		if got := cablesOf(t, text); got != want {
			t.Errorf("got %s from\n%s", got, text)
		}
		if strings.Contains(text, "racks") {
			checkWarning(t, file(t, text), "topology main is read, and not ")
		}
	}
}

func TestEveryFormOfBlocksGivesOneCabling(t *testing.T) {
	const want = "n1-b1:0 n2-b2:0 n3-b3:0 n4-b4:0 n5-b5:0 b1:1-blocks2-0:0 b2:1-blocks2-0:1 b3:1-blocks2-1:0 b4:1-blocks2-1:1 " +
		"b5:1-top:2 blocks2-0:2-top:0 blocks2-1:2-top:1"
	repeat := func(line string) (lines string) {
		for _, digit := range "12345" {
			lines += strings.ReplaceAll(line, "@", string(digit)) + "\n"
		}
		return lines
	}
	for _, text := range []string{
		"BlockSizes=18,36,144\n" + repeat("BlockName=b@ Nodes=n@") + "BlockName=spare",
		repeat("BlockName=b@ BlockIndex=@ Nodes=n@ BlockSize=1") + "AggregatedBlock=b[1-2] BlockIndex=6 Nodes=n[1-2] BlockSize=2",
		"- topology: racks\n  block:\n    block_sizes: [1, 2]\n    blocks:\n" + repeat("      - {block: b@, nodes: n@}"),
	} {
		if got := cablesOf(t, text); got != want {
			t.Errorf("got %s from\n%s", got, text)
		}
		path := file(t, text)
		checkWarning(t, path, "a switch for each block, one for every 2 blocks and one above all")
		checkTime(t, path, []string{speed, latency}, [][2]int{{0, 1}}, 80+0.2, 1e-4)
		checkTime(t, path, []string{speed, latency}, [][2]int{{0, 2}, {1, 3}}, 160+0.3, 1e-3)
	}
}

func TestMistakesInSlurmsFilesAreRefused(t *testing.T) {
	checkRefusals(t, map[string]string{
		"BlockName=b Nodes=n1\nBlockSizes=4,6":      "f:2: the block size 6 is not a multiple of 4",
		"BlockName=b Nodes=n1\nBlockSizes=four":     `f:2: the block size "four" is not a number`,
		"SwitchName=s Nodes=a\nBlockName=b Nodes=a": "f:2: the file has both blocks and switches",
		"BlockName=b":                   "no block has any nodes",
		"RingName=r Nodes=n[1-4]":       "rings and tori are not read",
		"- topology: t\n  flat: true\n": "no tree and no blocks",
		"- topology: t\n  tree:\n    switches:\n      - {switch: s, node: a}\n": `did you mean "nodes"`,
	})
}
