; The grammar takes one `end` too many for a name, and ends a here document with the file.
((identifier) @stray (#eq? @stray "end"))
((heredoc_body (heredoc_end) @_end) @unclosed (#eq? @_end ""))
