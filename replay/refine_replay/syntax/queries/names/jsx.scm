[(jsx_opening_element) (jsx_self_closing_element) (jsx_closing_element)] @tag
(jsx_attribute (jsx_expression (identifier))) @attribute
