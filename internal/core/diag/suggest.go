package diag

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest returns a remedy for a word that is not among the choices: the nearest, or else a list of them.
func Suggest(word string, choices []string) string {
	if nearest, ok := Nearest(word, choices); ok && nearest != word && strings.EqualFold(nearest, word) {
		return fmt.Sprintf("letter case matters: did you mean %q?", nearest)
	} else if ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	if len(choices) == 0 {
		return "there is none to choose from"
	}
	return "choose from " + List(choices, 24)
}

// Nearest returns the choice that a word is most likely a slip for.
func Nearest(word string, choices []string) (nearest string, ok bool) {
	const longestWord = 200
	if len(word) > longestWord {
		return "", false
	}
	best := len(word)/3 + 2
	for _, choice := range choices {
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice))
		if distance < best && distance < len(choice) {
			best, nearest, ok = distance, choice, true
		}
	}
	return nearest, ok
}

// List joins items with commas, and counts those beyond a limit.
func List(items []string, limit int) string {
	if len(items) <= limit {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
}
