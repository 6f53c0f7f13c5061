package host

// WatchSet holds a file watch for each of a changing set of paths. The zero WatchSet is ready to use.
type WatchSet map[string]func()

// Replace starts watches for the paths that are new, and ends the watches of the paths that are gone.
func (w *WatchSet) Replace(paths []string, watch func(path string) (cancel func())) {
	next := WatchSet{}
	for _, path := range paths {
		if cancel := (*w)[path]; cancel != nil {
			next[path] = cancel
		} else if next[path] == nil {
			next[path] = watch(path)
		}
	}
	for path, cancel := range *w {
		if next[path] == nil {
			cancel()
		}
	}
	*w = next
}
