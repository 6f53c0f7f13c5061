package ui

import "context"

// PickFrom is Pick for items that take a while to list. The picker shows at once, so that no typed key is lost.
func (s *Surface) PickFrom(picker Picker, list func(context.Context) ([]Item, error)) {
	var items []Item
	var err error
	listed := make(chan struct{})
	s.Background(func(ctx context.Context) {
		defer close(listed)
		items, err = list(ctx)
	})
	picker.Search = func(ctx context.Context, query string) ([]Item, error) {
		select {
		case <-listed:
			return Filter(items, query), err
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	s.Pick(picker)
}
