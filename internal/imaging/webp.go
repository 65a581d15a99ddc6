package imaging

import "golang.org/x/image/webp"

// MIMEWebP is the media type of WebP.
const MIMEWebP = "image/webp"

var webpCodec = codec{
	name:       "WebP",
	endings:    []string{".webp"},
	mime:       MIMEWebP,
	inGLTF:     true,
	sniff:      isWebP,
	header:     webp.DecodeConfig,
	decode:     fromBytes(webp.Decode),
	videoRange: true,
}

func isWebP(head []byte) bool {
	return len(head) >= 12 && string(head[:4]) == "RIFF" && string(head[8:12]) == "WEBP"
}
