package client_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/voxkiln/voxkiln/client"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// This example needs a service, such as `voxkiln serve`.
func Example() {
	ctx := context.Background()
	c, err := client.Dial(cmp.Or(os.Getenv("VOXKILN_SERVER"), "127.0.0.1:7420"))
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()

	// Upload a model, which may as well be an *os.File, and wait for its bake.
	tile := strings.NewReader("v 0 0 0\nv 0 0 1\nv 1 0 1\nv 1 0 0\nf 1 2 3 4\n")
	header := &voxkilnv1.SourceHeader{Asset: "tile", Filename: "tile.obj", Recipe: &voxkilnv1.Recipe{Profile: new("mobile")}}
	job, err := c.Upload(ctx, header, tile, nil)
	if err == nil {
		job, err = c.Wait(ctx, job.Id)
	}
	if err != nil {
		log.Fatal(err)
	}
	if job.Failure != nil {
		log.Fatal(job.Failure)
	}

	// Load it as a game would, within a budget.
	for _, triangles := range []float64{100, 1} {
		loader, err := c.NewLoader(client.LoaderOptions{Budget: &voxkilnv1.LoadoutBudget{AssetTriangles: &triangles}})
		if err != nil {
			log.Fatal(err)
		}
		switch model, err := loader.Load(ctx, "tile"); {
		case errors.Is(err, client.ErrTooDetailed):
			fmt.Println("too detailed, so never downloaded")
		case err != nil:
			log.Fatal(err)
		default:
			fmt.Println(model.Slot.Artifact.Name, "has", model.Slot.Artifact.GetTriangles(), "triangles")
		}
	}
	// Output:
	// model.glb has 2 triangles
	// too detailed, so never downloaded
}
