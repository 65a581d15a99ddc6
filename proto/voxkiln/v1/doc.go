// Package voxkilnv1 is the one schema of voxkiln's API, recipes and manifests,
// shared by every writer and reader.
package voxkilnv1
