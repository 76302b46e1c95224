package transport

const (
	TokenDelay   = tokenDelay
	TokenLife    = tokenLife
	MostRetries  = mostRetries
	ReplyTimeout = replyTimeout
	LargestReply = largestReply
)
