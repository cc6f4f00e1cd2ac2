-- With no statistics on a new view, the planner took this index to find a group by its key, and so
-- read all the view's groups for each. Only a query on `position` can use a partial one.
DROP INDEX groups_view_position_idx;
CREATE INDEX ON groups (view, position) WHERE position IS NOT NULL;
