(call_expression function: [(import) (identifier)] @function arguments: (arguments . (string) @source)) @call
(assignment_expression left: (member_expression) @target right: (_) @value)
