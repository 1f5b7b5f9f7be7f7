[(comment) (js_comment)] @comment
(string_value) @string
(import_statement) @import

(rule_set (selectors) @name (block) @body) @rule
(media_statement . (_) @name (block) @body) @rule
(keyframes_statement (keyframes_name) @name (keyframe_block_list) @body) @rule
