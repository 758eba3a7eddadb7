"""Plain captions and checked facts from a vision-language model, on this machine or behind an endpoint."""
