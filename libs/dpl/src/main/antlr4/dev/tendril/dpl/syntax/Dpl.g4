// Precedence is spelled out in loops, not left recursion, so that a long chain of ANDs is flat.
grammar Dpl;

options { caseInsensitive = true; }

statement : select timing* ';'? EOF ;

select
  : SELECT DISTINCT? item (',' item)*
    FROM relation join*
    (WHERE where=expression)?
    (GROUP BY keys+=expression (',' keys+=expression)*)?
    (HAVING having=expression)?
    (ORDER BY order (',' order)*)?
    (LIMIT limit=amount)?
    (OFFSET offset=amount)?
  ;

item
  : (name '.')? star='*' (EXCEPT '(' word (',' word)* ')')?
  | expression alias?
  ;

alias : AS word | IDENTIFIER | QUOTED ;

relation : (name | HISTORY '(' name (',' amount)? ')') alias? ;

join
  : (',' | CROSS JOIN) relation
  | (INNER | LEFT OUTER?)? JOIN relation ON expression
  ;

order : expression (ASC | DESC)? (NULLS (FIRST | LAST))? ;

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
  | NOT? IN '(' expression (',' expression)* ')'
  | NOT? (LIKE | ILIKE) concatenation
  ;

concatenation : sum ('||' sum)* ;

sum : product (operators+=('+' | '-') product)* ;

product : signed (operators+=('*' | '/' | '%') signed)* ;

signed : sign=('-' | '+') signed | primary ;

primary
  : quantity                                                                    # number
  | STRING                                                                      # text
  | (TRUE | FALSE | NULL)                                                       # truth
  | PARAMETER                                                                   # parameter
  | '(' expression ')'                                                          # group
  | CASE operand=expression? (WHEN branches+=expression THEN branches+=expression)+
    (ELSE otherwise=expression)? END                                            # choice
  | CAST '(' expression AS word ')'                                             # cast
  | EXISTS '(' select ')'                                                       # exists
  | name '(' (star='*' | DISTINCT? expression (',' expression)*)? ')'
    (OVER quantity)?                                                            # call
  | name ('.' word)?                                                            # column
  ;

name
  : IDENTIFIER | QUOTED
  | AFTER | ASC | BY | CLEAR | DESC | FIRST | HISTORY | LAST | NULLS | OFFSET | OVER
  ;

// After a full stop or AS, no keyword can be meant.
word
  : name
  | AND | AS | BETWEEN | CASE | CAST | CROSS | DISTINCT | ELSE | END | EVERY | EXCEPT | EXISTS
  | FALSE | FOR | FROM | GROUP | HAVING | ILIKE | IN | INNER | IS | JOIN | LEFT | LIKE | LIMIT
  | NOT | NULL | ON | OR | ORDER | OUTER | SELECT | THEN | TRUE | UNSUPPORTED | WHEN | WHERE
  ;

AFTER : 'after' ;
AND : 'and' ;
AS : 'as' ;
ASC : 'asc' ;
BETWEEN : 'between' ;
BY : 'by' ;
CASE : 'case' ;
CAST : 'cast' ;
CLEAR : 'clear' ;
CROSS : 'cross' ;
DESC : 'desc' ;
DISTINCT : 'distinct' ;
ELSE : 'else' ;
END : 'end' ;
EVERY : 'every' ;
EXCEPT : 'except' ;
EXISTS : 'exists' ;
FALSE : 'false' ;
FIRST : 'first' ;
FOR : 'for' ;
FROM : 'from' ;
GROUP : 'group' ;
HAVING : 'having' ;
HISTORY : 'history' ;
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
SELECT : 'select' ;
THEN : 'then' ;
TRUE : 'true' ;
WHEN : 'when' ;
WHERE : 'where' ;

// Reserved, or `FROM a RIGHT JOIN b` would be an inner join with an alias called RIGHT.
UNSUPPORTED : 'right' | 'full' | 'natural' | 'union' | 'intersect' | 'using' ;

NUMBER : ([0-9]+ ('.' [0-9]*)? | '.' [0-9]+) ('e' [+-]? [0-9]+)? ;
STRING : '\'' (~'\'' | '\'\'')* '\'' ;
QUOTED : '"' (~'"' | '""')* '"' ;
PARAMETER : ':' IDENTIFIER ;
IDENTIFIER options { caseInsensitive = false; } : [\p{L}_] [\p{L}\p{M}\p{N}_]* ;

COMMENT : ('--' ~[\r\n]* | '/*' .*? '*/') -> skip ;
SPACE : [\p{White_Space}\uFEFF]+ -> skip ;
STRAY : . ;
