// Precedence is spelled out in loops, not left recursion, so that a long chain of ANDs is flat.
grammar Dpl;

options { caseInsensitive = true; }

statement : query timing* ';'? EOF ;

query : with? term union* arrangement ;

// Its first SELECT has no brackets, or the parser would have to look past all of `((((`.
subquery : with? select union* arrangement ;

with : WITH namedQuery (',' namedQuery)* ;

namedQuery : name AS '(' query ')' ;

union : UNION (ALL | DISTINCT)? term ;

term : select | '(' query ')' ;

select
  : SELECT DISTINCT? item (',' item)*
    FROM relation join*
    (WHERE where=expression)?
    (GROUP BY keys+=expression (',' keys+=expression)*)?
    (HAVING having=expression)?
    (WINDOW namedWindow (',' namedWindow)*)?
  ;

arrangement : ordering? (LIMIT limit=amount)? (OFFSET offset=amount)? ;

item
  : (name '.')? star='*' (EXCEPT '(' word (',' word)* ')')?
  | expression alias?
  ;

alias : AS word | IDENTIFIER | QUOTED | unreserved ;

relation : (name ('(' argument (',' argument)* ')')? | '(' query ')') alias? ;

argument : name | hyphenated | amount | STRING ;

// The name of a service or a view, such as crane-warning.
hyphenated : name ('-' (name | NUMBER name?))+ ;

join
  : (',' | CROSS JOIN) relation
  | (INNER | LEFT OUTER?)? JOIN relation ON expression
  ;

ordering : ORDER BY order (',' order)* ;

order : expression (ASC | DESC)? (NULLS (FIRST | LAST))? ;

over : OVER (quantity | name | window) ;

namedWindow : name AS window ;

window : '(' (PARTITION BY expression (',' expression)*)? ordering? frame? ')' ;

frame : (ROWS | RANGE) (bound | BETWEEN bound AND bound) ;

bound : (UNBOUNDED | amount) (PRECEDING | FOLLOWING) | CURRENT ROW ;

timing : (EVERY | FOR | CLEAR AFTER) amount ;

amount : quantity | PARAMETER ;

quantity : NUMBER unit=IDENTIFIER? ;

expression : conjunction (OR conjunction)* ;

conjunction : negation (AND negation)* ;

negation : NOT negation | concatenation test? ;

test
  : comparison=('=' | '<>' | '!=' | '<' | '<=' | '>' | '>=') concatenation
  | IS NOT? NULL
  | NOT? BETWEEN concatenation AND concatenation
  | NOT? IN '(' (subquery | expression (',' expression)*) ')'
  | NOT? (LIKE | ILIKE) concatenation
  ;

concatenation : sum ('||' sum)* ;

sum : product (operators+=('+' | '-') product)* ;

product : signed (operators+=('*' | '/' | '%') signed)* ;

signed : sign=('-' | '+') signed | primary member* ;

member : '.' word | '[' expression ']' ;

primary
  : quantity                                                                    # number
  | STRING                                                                      # text
  | (TRUE | FALSE | NULL)                                                       # truth
  | PARAMETER                                                                   # parameter
  | '(' subquery ')'                                                            # scalar
  | '(' expression ')'                                                          # group
  | CASE operand=expression? (WHEN branches+=expression THEN branches+=expression)+
    (ELSE otherwise=expression)? END                                            # choice
  | CAST '(' expression AS word ')'                                             # cast
  | EXISTS '(' query ')'                                                        # exists
  | name '(' (star='*' | DISTINCT? expression (',' expression)* ordering? ignoreNulls?)? ')'
    filter? ignoreNulls? over?                                                  # call
  | name                                                                        # column
  ;

filter : FILTER '(' WHERE expression ')' ;

ignoreNulls : IGNORE NULLS ;

name
  : IDENTIFIER | QUOTED | unreserved
  | AFTER | ASC | BY | CLEAR | DESC | FIRST | LAST | NULLS | OFFSET | OVER
  ;

// These can even be an alias without AS.
unreserved
  : ALL | CURRENT | FILTER | FOLLOWING | IGNORE | PARTITION | PRECEDING | RANGE | ROW | ROWS
  | UNBOUNDED | WINDOW | WITH
  ;

// After a full stop or AS, no keyword can be meant.
word
  : name
  | AND | AS | BETWEEN | CASE | CAST | CROSS | DISTINCT | ELSE | END | EVERY | EXCEPT | EXISTS
  | FALSE | FOR | FROM | GROUP | HAVING | ILIKE | IN | INNER | IS | JOIN | LEFT | LIKE | LIMIT
  | NOT | NULL | ON | OR | ORDER | OUTER | SELECT | THEN | TRUE | UNION | UNSUPPORTED | WHEN | WHERE
  ;

AFTER : 'after' ;
ALL : 'all' ;
AND : 'and' ;
AS : 'as' ;
ASC : 'asc' ;
BETWEEN : 'between' ;
BY : 'by' ;
CASE : 'case' ;
CAST : 'cast' ;
CLEAR : 'clear' ;
CROSS : 'cross' ;
CURRENT : 'current' ;
DESC : 'desc' ;
DISTINCT : 'distinct' ;
ELSE : 'else' ;
END : 'end' ;
EVERY : 'every' ;
EXCEPT : 'except' ;
EXISTS : 'exists' ;
FALSE : 'false' ;
FILTER : 'filter' ;
FIRST : 'first' ;
FOLLOWING : 'following' ;
FOR : 'for' ;
FROM : 'from' ;
GROUP : 'group' ;
HAVING : 'having' ;
IGNORE : 'ignore' ;
ILIKE : 'ilike' ;
IN : 'in' ;
INNER : 'inner' ;
IS : 'is' ;
JOIN : 'join' ;
LAST : 'last' ;
LEFT : 'left' ;
LIKE : 'like' ;
LIMIT : 'limit' ;
NOT : 'not' ;
NULL : 'null' ;
NULLS : 'nulls' ;
OFFSET : 'offset' ;
ON : 'on' ;
OR : 'or' ;
ORDER : 'order' ;
OUTER : 'outer' ;
OVER : 'over' ;
PARTITION : 'partition' ;
PRECEDING : 'preceding' ;
RANGE : 'range' ;
ROW : 'row' ;
ROWS : 'rows' ;
SELECT : 'select' ;
THEN : 'then' ;
TRUE : 'true' ;
UNBOUNDED : 'unbounded' ;
UNION : 'union' ;
WHEN : 'when' ;
WHERE : 'where' ;
WINDOW : 'window' ;
WITH : 'with' ;

// Reserved, or `FROM a RIGHT JOIN b` would be an inner join with an alias called RIGHT.
UNSUPPORTED : 'right' | 'full' | 'natural' | 'intersect' | 'using' ;

NUMBER : ([0-9]+ ('.' [0-9]*)? | '.' [0-9]+) ('e' [+-]? [0-9]+)? ;
STRING : '\'' (~'\'' | '\'\'')* '\'' ;
QUOTED : '"' (~'"' | '""')* '"' ;
PARAMETER : ':' IDENTIFIER ;
IDENTIFIER options { caseInsensitive = false; } : [\p{L}_] [\p{L}\p{M}\p{N}_]* ;

COMMENT : ('--' ~[\r\n]* | '/*' .*? '*/') -> skip ;
SPACE : [\p{White_Space}\uFEFF]+ -> skip ;
STRAY : . ;
