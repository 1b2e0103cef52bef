//go:build !linux

package early

func saveAddressSpace() (restore func()) { return func() {} }
