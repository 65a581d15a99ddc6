package main

import "github.com/spf13/cobra"

func voxelizeCommand(out *output) *cobra.Command {
	cmd := bakeCommand(out, true)
	cmd.Use, cmd.Short = "voxelize INPUT... -o DIR", "Turn meshes into voxels"
	cmd.Long = "Voxelize is bake with no mesh output: it writes voxels.vox and preview.png, and for a rig its parts and blocks.glb."
	cmd.Example = "  voxkiln voxelize chair.glb -o voxels --vpm 32\n  voxkiln voxelize knight.glb -o voxels --rig"
	return cmd
}

func resampleCommand(out *output) *cobra.Command {
	cmd := bakeCommand(out, true)
	cmd.Use, cmd.Short = "resample INPUT... -o DIR --vpm N", "Bring voxels or a rig to a new density"
	cmd.Long = "Resample is bake with no mesh output. Every part comes out at scale 1 and at --vpm voxels a metre."
	cmd.Example = "  voxkiln resample rig.vox -o small --source-vpm 32 --scale 0.1926 --vpm 32"
	return cmd
}
