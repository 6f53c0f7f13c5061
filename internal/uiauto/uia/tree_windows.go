package uia

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"

	"flightdeck/internal/uiauto"
)

// client is UI Automation's end in this process.
type client struct{ automation, walker, description *object }

// connect gives the one client. Its thread stays, since the apartment would end with it.
var connect = sync.OnceValues(func() (c *client, err error) {
	ready := make(chan struct{})
	go func() {
		runtime.LockOSThread()
		_ = windows.CoInitializeEx(0, windows.COINIT_MULTITHREADED) // it also fails for having been done before
		c, err = newClient()
		close(ready)
		if err == nil {
			select {}
		}
	}()
	<-ready
	return c, err
})

func newClient() (*client, error) {
	var self *unknown
	result, _, _ := coCreateInstance.Call(uintptr(unsafe.Pointer(&automationClass)), 0, windows.CLSCTX_INPROC_SERVER,
		uintptr(unsafe.Pointer(&automationFace)), uintptr(unsafe.Pointer(&self)))
	if self == nil {
		return nil, fmt.Errorf("error 0x%08X", uint32(result))
	}
	c := &client{automation: own(self)}
	var walkerErr, err error
	c.walker, walkerErr = c.automation.get(automationControlViewWalker)
	c.description, err = c.automation.get(automationCreateCacheRequest)
	for _, property := range described {
		err = cmp.Or(err, c.description.call(cacheAddProperty, property))
	}
	return c, cmp.Or(walkerErr, err)
}

// Available fails if this system has no UI Automation for clients.
func Available() error {
	if _, err := connect(); err != nil {
		return uiauto.Fail(uiauto.CodeNoTree, "this system lacks UI Automation (%v), as Wine does", err)
	}
	return nil
}

// Roots gives the trees of a process's windows.
func Roots(ctx context.Context, pid int, list []uiauto.Window) ([]uiauto.Node, error) {
	if err := Available(); err != nil {
		return nil, err
	}
	c, _ := connect()
	return await(ctx, func() (roots []uiauto.Node, err error) {
		t := &tree{client: c, pid: pid, windows: list}
		for _, w := range slices.Backward(list) {
			if element, err := c.automation.get(automationElementFromHandle, uintptr(w.ID)); err == nil && element != nil {
				roots = append(roots, &node{t, element, true})
			} else if uiauto.Is(err, uiauto.CodeNotResponding) || uiauto.Is(err, uiauto.CodeUnavailable) {
				return nil, err
			}
		}
		return roots, nil
	})
}

// tree is one reading of a process's windows.
type tree struct {
	*client
	pid     int
	windows []uiauto.Window
}
