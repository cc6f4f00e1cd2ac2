CREATE TABLE dead_letters (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  failed timestamptz NOT NULL DEFAULT now(),
  queue text NOT NULL,
  kind text NOT NULL,
  fault text NOT NULL,
  body bytea NOT NULL
);
