//go:build !amd64

package render

func (b *batch) fill() { b.fillPortably(nil) }
