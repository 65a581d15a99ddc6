package png

// unpaethPortable undoes PNG's Paeth filter on a row of pixels that are size bytes each.
func unpaethPortable(row, above []byte, size int) {
	abs := func(x int) int { return max(x, -x) }
	for k := range size {
		var left, corner int
		for i := k; i < len(row); i += size {
			up := int(above[i])
			guess, least := left, abs(up-corner)
			if off := abs(left - corner); off < least {
				guess, least = up, off
			}
			if abs(left+up-2*corner) < least {
				guess = corner
			}
			row[i] += byte(guess)
			left, corner = int(row[i]), up
		}
	}
}
