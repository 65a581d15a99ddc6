// Package recipe says what to make of a source: settings, the profiles that fill
// them in, and the limits on what is read. It holds no geometry.
package recipe
