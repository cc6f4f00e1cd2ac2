-- The agents that are connected for their tasks, for any instance to list. Each row is written anew
-- every few seconds, so none need outlive a crash.
CREATE UNLOGGED TABLE agent_tasks (
  -- The id of the agent's key, then its own.
  id text COLLATE "C" PRIMARY KEY,
  entry json NOT NULL,
  heard timestamptz NOT NULL DEFAULT now()
);
