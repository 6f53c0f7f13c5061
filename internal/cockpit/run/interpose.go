package run

import (
	"context"
	"io"
)

type connector = func(context.Context) (io.ReadWriteCloser, error)

// interposed applies the launch's Interpose to the connection that connect makes.
func (l *Launch) interposed(connect connector) connector {
	return func(ctx context.Context) (io.ReadWriteCloser, error) {
		adapter, err := connect(ctx)
		if err != nil || l.Interpose == nil {
			return adapter, err
		}
		return l.Interpose(adapter), nil
	}
}
