package space

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// The keys that stand for a flag or an input of `cutthrough run`, not for a setting.
const (
	Seed     = "seed"
	Network  = "network"
	Machine  = "machine"
	Workload = "workload"
	Input    = "input"
)

// A Key is what one --vary says. Its values are as typed, each once, with ranges written out.
type Key struct {
	Name   string
	Values []string
	// isParam is set if an input declares the name, which then means what it does to --set.
	isParam bool
}

func (k Key) is(special string) bool { return k.Name == special && !k.isParam }

// path is the same for both spellings of a param.
func (k Key) path() string {
	if k.isParam {
		return "params." + k.Name
	}
	return k.Name
}

// ParseKey reads KEY=A,B,C, where each item is a value or a range.
func ParseKey(text string) (Key, error) {
	at := diag.Pos{File: "--vary", Text: text}
	name, list := config.CutSetting(text)
	key := Key{Name: strings.TrimSpace(name)}
	if key.Name == "" || strings.TrimSpace(list) == "" {
		return key, at.Errorf("this must be KEY=A,B,C").Hint("try --vary hosts=64,128 or --vary size=1KiB..1MiB:x4")
	}
	items, isClosed := split(list)
	if !isClosed {
		return key, at.Errorf("a quote or a bracket is not closed").Hint("close it, or put the whole value in quotes")
	}
	seen := map[string]bool{}
	at.Column = utf8.RuneCountInString(name) + 2
	for _, item := range items {
		at.Width = utf8.RuneCountInString(item)
		values, err := expand(strings.TrimSpace(item), at)
		if err != nil {
			return key, err
		}
		for _, value := range values {
			if err := key.check(value, at); err != nil {
				return key, err
			}
			if !seen[value] {
				key.Values = append(key.Values, value)
				seen[value] = true
			}
		}
		at.Column += at.Width + len(",")
	}
	return key, nil
}

func (k Key) check(value string, at diag.Pos) error {
	if value == "" {
		return at.Errorf("a value is empty").Hint("remove the comma, or write null to leave the key out")
	}
	if k.Name != Seed {
		return nil
	}
	if seed, err := strconv.ParseInt(value, 10, 64); err != nil || strconv.FormatInt(seed, 10) != value {
		return at.Errorf("the seed %q is not a plain whole number", value).Hint("try --vary seed=1..5")
	}
	return nil
}

// split cuts at the commas that are outside quotes and brackets. As in YAML, a quote inside a word is an ordinary character.
func split(list string) (items []string, isClosed bool) {
	var quote byte
	depth, start, previous := 0, 0, byte(',')
	for i := 0; i < len(list); i++ {
		switch c := list[i]; {
		case quote == '"' && c == '\\', quote == '\'' && strings.HasPrefix(list[i:], "''"):
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case (c == '"' || c == '\'') && strings.IndexByte(",:[{(", previous) >= 0:
			quote = c
		case c == '[' || c == '{' || c == '(':
			depth++
		case c == ']' || c == '}' || c == ')':
			depth = max(depth-1, 0)
		case c == ',' && depth == 0:
			items = append(items, list[start:i])
			start = i + 1
		}
		if i < len(list) && list[i] != ' ' {
			previous = list[i]
		}
	}
	return append(items, list[start:]), quote == 0 && depth == 0
}

// unquoted returns the name of a file, which is in YAML's quotes if it holds a comma.
func unquoted(value string) string {
	if value[0] == '\'' || value[0] == '"' {
		if n, err := config.Parse([]byte(value), "", ""); err == nil {
			return n.Text
		}
	}
	return value
}
