#!/bin/sh
# Runs on the first start. The services' user owns one database, and is no superuser.
set -eu
psql -v ON_ERROR_STOP=1 --username postgres <<SQL
CREATE ROLE tendril LOGIN CREATEROLE PASSWORD '$(cat /run/secrets/tendril)';
CREATE DATABASE tendril OWNER tendril;
SQL
