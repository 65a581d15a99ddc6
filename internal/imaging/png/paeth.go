package png

// paethPredictor returns whichever of three neighbours is nearest to left + above - upperLeft (section 6.6).
func paethPredictor(left, above, upperLeft byte) byte {
	a, b, c := int(left), int(above), int(upperLeft)
	pa := max(b-c, c-b)
	pb := max(a-c, c-a)
	pc := max(a+b-2*c, 2*c-a-b)
	if pc < pb {
		b = c
	}
	if min(pb, pc) < pa {
		a = b
	}
	return byte(a)
}

// unpaethPortable reverses the Paeth filter on a row of pixels that are size bytes each.
func unpaethPortable(row, above []byte, size int) {
	for k := range size {
		var left, upperLeft byte
		for i := k; i < len(row); i += size {
			row[i] += paethPredictor(left, above[i], upperLeft)
			left, upperLeft = row[i], above[i]
		}
	}
}
