package uia

import (
	"context"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"flightdeck/internal/uiauto"
	"flightdeck/internal/uiauto/win32"
)

var (
	coCreateInstance = windows.NewLazySystemDLL("ole32.dll").NewProc("CoCreateInstance")

	oleaut32       = windows.NewLazySystemDLL("oleaut32.dll")
	variantClear   = oleaut32.NewProc("VariantClear")
	sysAllocString = oleaut32.NewProc("SysAllocString")
	sysFreeString  = oleaut32.NewProc("SysFreeString")
)

// unknown is what an interface pointer points to.
type unknown struct{ methods *[128]uintptr }

// object owns a reference to a COM object, and releases it once it is garbage.
type object struct{ self *unknown }

func own(self *unknown) *object {
	const release = 2
	if self == nil {
		return nil
	}
	o := &object{self}
	runtime.AddCleanup(o, func(self *unknown) {
		go func() { _, _, _ = syscall.SyscallN(self.methods[release], uintptr(unsafe.Pointer(self))) }()
	}, self)
	return o
}

// call calls a method by its place in the interface.
//
//go:uintptrescapes
func (o *object) call(method int, args ...uintptr) error {
	if o == nil {
		return uiauto.ErrUnsupported
	}
	result, _, _ := syscall.SyscallN(o.self.methods[method], append([]uintptr{uintptr(unsafe.Pointer(o.self))}, args...)...)
	runtime.KeepAlive(o)
	return failure(uint32(result))
}

// get calls a method whose last argument receives an object, which may be nil.
//
//go:uintptrescapes
func (o *object) get(method int, args ...uintptr) (*object, error) {
	self, pin := new(*unknown), runtime.Pinner{}
	pin.Pin(self)
	defer pin.Unpin()
	if err := o.call(method, append(args, uintptr(unsafe.Pointer(self)))...); err != nil {
		return nil, err
	}
	return own(*self), nil
}

// address is valid for as long as the caller keeps o alive.
func (o *object) address() uintptr {
	if o == nil {
		return 0
	}
	return uintptr(unsafe.Pointer(o.self))
}

func failure(result uint32) error {
	const (
		notEnabled, notAvailable, timedOut = 0x80040200, 0x80040201, 0x80131505
		disconnected, serverGone, denied   = 0x80010108, 0x800706ba, 0x80070005
	)
	switch {
	case int32(result) >= 0:
		return nil
	case result == notAvailable || result == disconnected || result == serverGone:
		return uiauto.ErrGone
	case result == notEnabled:
		return uiauto.Fail(uiauto.CodeDisabled, "the element is disabled")
	case result == timedOut:
		return uiauto.ErrNotResponding
	case result == denied:
		return uiauto.Fail(uiauto.CodeUnavailable, "Windows denied access: the program may have more rights than Flightdeck")
	}
	return uiauto.Fail(uiauto.CodeUnsupported, "UI Automation refused that (0x%08X)", result)
}

// await runs COM calls, and stops waiting for them when ctx ends.
func await[T any](ctx context.Context, work func() (T, error)) (value T, err error) {
	type answer struct {
		value T
		err   error
	}
	if ctx.Err() != nil {
		return value, ctx.Err()
	}
	answered := make(chan answer, 1)
	go func() {
		defer win32.InPixels()()
		value, err := work()
		answered <- answer{value, err}
	}()
	select {
	case a := <-answered:
		return a.value, a.err
	case <-ctx.Done():
		return value, ctx.Err()
	}
}

// variant is a VARIANT.
type variant struct {
	kind  uint16
	_     [3]uint16
	value [2]uintptr
}

// safeArray is a SAFEARRAY of one dimension.
type safeArray struct {
	_      [3]uint32
	data   *float64
	length uint32
}

// take gives a string, int, float64, bool, []float64 or nil, and frees the variant.
func (v *variant) take() any {
	const integer, double, text, boolean, doubles = 3, 5, 8, 11, 0x2005
	defer func() { _, _, _ = variantClear.Call(uintptr(unsafe.Pointer(v))) }()
	switch value := unsafe.Pointer(&v.value); v.kind {
	case integer:
		return int(*(*int32)(value))
	case double:
		return *(*float64)(value)
	case text:
		return windows.UTF16PtrToString(*(**uint16)(value))
	case boolean:
		return *(*int16)(value) != 0
	case doubles:
		if array := *(**safeArray)(value); array != nil {
			return append([]float64{}, unsafe.Slice(array.data, array.length)...)
		}
	}
	return nil
}

func takeString(text *uint16) string {
	defer func() { _, _, _ = sysFreeString.Call(uintptr(unsafe.Pointer(text))) }()
	return windows.UTF16PtrToString(text)
}

func withString(text string, use func(bstr uintptr) error) error {
	units, err := windows.UTF16PtrFromString(text)
	if err != nil {
		return err
	}
	bstr, _, _ := sysAllocString.Call(uintptr(unsafe.Pointer(units)))
	defer func() { _, _, _ = sysFreeString.Call(bstr) }()
	return use(bstr)
}
