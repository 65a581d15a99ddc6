package main

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"

	xdraw "golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/mesh"
)

// Each model has a square of side pixels, over a caption.
const side, caption = 480, 84

var ground = color.NRGBA{R: 38, G: 42, B: 52, A: 255}

// sheet draws some models in a row, all with the first one's camera and light.
func sheet(entries ...*entry) (image.Image, error) {
	out := image.NewRGBA(image.Rect(0, 0, side*len(entries), side+caption))
	draw.Draw(out, out.Rect, image.NewUniform(ground), image.Point{}, draw.Src)
	sphere := render.Around(entries[0].Model)
	sphere.Radius *= 1.06
	camera := sphere.From(mesh.Vec3{X: 0.5, Y: 0.3, Z: 1})
	for i, e := range entries {
		large := picture(e.Model, camera)
		xdraw.CatmullRom.Scale(out, image.Rect(i*side, 0, (i+1)*side, side), large, large.Rect, draw.Over, nil)
		middle := i*side + side/2
		if err := write(out, e.title, gobold.TTF, 26, image.Pt(middle, side+26)); err != nil {
			return nil, err
		}
		costs := fmt.Sprintf("%s triangles, %s", figures.Count(e.Faces()), figures.Size(e.bytes))
		if err := write(out, costs, goregular.TTF, 22, image.Pt(middle, side+60)); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// picture is twice as large as it will be shown, for smooth edges.
func picture(m *shade.Model, camera render.Camera) *image.NRGBA {
	const large = 2 * side
	frame, out := render.NewFrame(render.Samples*large), image.NewNRGBA(image.Rect(0, 0, large, large))
	frame.Draw(m, camera)
	row := make([]render.Quad, large)
	for y := range large {
		frame.Shade(y, row)
		render.Develop(out, 0, y, row)
	}
	return out
}

// write centres a line of text on a point of its baseline.
func write(on draw.Image, text string, ttf []byte, size float64, at image.Point) error {
	parsed, err := opentype.Parse(ttf)
	if err != nil {
		return err
	}
	face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: size, DPI: 72})
	if err != nil {
		return err
	}
	d := font.Drawer{Dst: on, Src: image.NewUniform(color.Gray{Y: 232}), Face: face, Dot: fixed.P(at.X, at.Y)}
	d.Dot.X -= d.MeasureString(text) / 2
	d.DrawString(text)
	return nil
}
