//go:build !amd64 || purego

package render

func (b *batch) fill() { b.fillPortably(nil) }

func (l *lighting) light(n int) { l.lightPortably(n) }
