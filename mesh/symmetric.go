package mesh

// A sym3 is a symmetric 3 x 3 matrix: the quadratic form x·Ax.
type sym3 struct{ xx, xy, xz, yy, yz, zz float32 }

// addOuter adds w (v·x)² to the form.
func (a *sym3) addOuter(v Vec3, w float32) {
	x, y := v.X*w, v.Y*w
	a.xx += x * v.X
	a.xy += x * v.Y
	a.xz += x * v.Z
	a.yy += y * v.Y
	a.yz += y * v.Z
	a.zz += w * v.Z * v.Z
}

func (a *sym3) add(b *sym3) {
	a.xx += b.xx
	a.xy += b.xy
	a.xz += b.xz
	a.yy += b.yy
	a.yz += b.yz
	a.zz += b.zz
}

func (a *sym3) trace() float32 { return a.xx + a.yy + a.zz }

func (a *sym3) apply(v Vec3) Vec3 {
	return Vec3{a.xx*v.X + a.xy*v.Y + a.xz*v.Z, a.xy*v.X + a.yy*v.Y + a.yz*v.Z, a.xz*v.X + a.yz*v.Y + a.zz*v.Z}
}

func (a *sym3) form(v Vec3) float32 {
	return v.X*(a.xx*v.X+2*(a.xy*v.Y+a.xz*v.Z)) + v.Y*(a.yy*v.Y+2*a.yz*v.Z) + a.zz*v.Z*v.Z
}

// solve returns the x with Ax = b, except that it stays near zero in directions
// where A is weaker than damping. It is Tikhonov's method, repeated so that the
// strong directions come out exact.
func (a *sym3) solve(b Vec3, damping float32, repeats int) Vec3 {
	d := float64(damping)
	xx, yy, zz := float64(a.xx)+d, float64(a.yy)+d, float64(a.zz)+d
	xy, xz, yz := float64(a.xy), float64(a.xz), float64(a.yz)
	cxx, cxy, cxz := yy*zz-yz*yz, xz*yz-xy*zz, xy*yz-xz*yy
	cyy, cyz, czz := xx*zz-xz*xz, xy*xz-xx*yz, xx*yy-xy*xy
	det := xx*cxx + xy*cxy + xz*cxz
	if !(det > 0) {
		return Vec3{}
	}
	var x, y, z float64
	inverse := 1 / det
	for range repeats {
		bx, by, bz := float64(b.X)+d*x, float64(b.Y)+d*y, float64(b.Z)+d*z
		x, y, z = (cxx*bx+cxy*by+cxz*bz)*inverse, (cxy*bx+cyy*by+cyz*bz)*inverse, (cxz*bx+cyz*by+czz*bz)*inverse
	}
	return Vec3{float32(x), float32(y), float32(z)}
}

func (a *sym3) scale(s float32) {
	*a = sym3{a.xx * s, a.xy * s, a.xz * s, a.yy * s, a.yz * s, a.zz * s}
}
