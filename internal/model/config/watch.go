package config

import "go.starlark.net/starlark"

// A ListWatcher hears of every change that a script makes to a list, but for items that are added at its end.
type ListWatcher interface {
	Replaced(index int)
	Popped(index int)
	// Rearranged is for any other change.
	Rearranged()
}

// movingMethods are those by which a list's items change their places.
var movingMethods = []string{"clear", "insert", "pop", "remove"}

// watcherOf returns nil for all but a list that something watches.
func watcherOf(thread *starlark.Thread, value starlark.Value) ListWatcher {
	list, isList := value.(*starlark.List)
	if !isList {
		return nil
	}
	if t := threadOf(thread); t != nil && t.WatcherOf != nil {
		return t.WatcherOf(list)
	}
	return nil
}

// A watchedList stands for its list in the target of an assignment.
type watchedList struct {
	*starlark.List
	watcher ListWatcher
}

func (w watchedList) SetIndex(index int, value starlark.Value) error {
	w.watcher.Replaced(index)
	return w.List.SetIndex(index, value)
}

// withNotification returns a moving method that tells its list's watcher.
func withNotification(method *starlark.Builtin) *starlark.Builtin {
	return starlark.NewBuiltin(method.Name(), func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		result, err := method.CallInternal(thread, args, kwargs)
		switch watcher := watcherOf(thread, method.Receiver()); {
		case err != nil || watcher == nil:
		case method.Name() == "pop":
			watcher.Popped(poppedIndex(args, starlark.Len(method.Receiver())+1))
		default:
			watcher.Rearranged()
		}
		return result, err
	})
}

// poppedIndex reads the arguments that pop has accepted, for a list that had some length.
func poppedIndex(args starlark.Tuple, length int) int {
	index := -1
	if len(args) > 0 {
		index, _ = starlark.AsInt32(args[0])
	}
	return (index + length) % length
}
