(comment) @comment
(quoted_attribute_value) @string
(text) @prose
(script_element (start_tag) @in (raw_text) @embedded)
(style_element (start_tag) @in (raw_text) @embedded)

; An element's body is found from its tags, since a pattern for all its children takes quadratic time.
(element
  (start_tag (attribute (attribute_name) @_id (quoted_attribute_value (attribute_value) @name))) @head
  (#eq? @_id "id")) @element
(element
  (start_tag (tag_name) @name) @head
  (#any-of? @name "header" "nav" "main" "section" "article" "aside" "footer" "form" "dialog" "template")) @element
