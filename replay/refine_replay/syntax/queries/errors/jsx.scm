; The grammar does not compare the names of an element's two tags.
(jsx_element
  open_tag: (jsx_opening_element name: (_) @_first) @opener
  close_tag: (jsx_closing_element name: (_) @_second) @mismatched
  (#not-eq? @_first @_second))
(jsx_element open_tag: (jsx_opening_element !name) @opener close_tag: (jsx_closing_element name: (_)) @mismatched)
(jsx_element open_tag: (jsx_opening_element name: (_)) @opener close_tag: (jsx_closing_element !name) @mismatched)
