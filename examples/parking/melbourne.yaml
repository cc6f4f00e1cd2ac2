# The City of Melbourne's four files, in the terms of tendril.yaml. Apply that one first.
types:
  Bay:
    extends: Space
    properties: {Zone_Number: text, Status_Description: text}
  Kerb:
    properties: {RoadSegmentDescription: text}
  ZoneStreet:
    properties: {OnStreet: text}
  SignPlate:
    extends: Sign

sources:
  melbourne-sensors: {type: Bay}
  melbourne-bays: {type: Kerb}
  melbourne-zones: {type: ZoneStreet}
  melbourne-signs: {type: SignPlate}

algorithms:
  melbourne-sensors:
    query: |
      SELECT *, Zone_Number AS zone,
             CASE Status_Description WHEN 'Unoccupied' THEN 'yes' ELSE 'no' END AS available
      FROM READING
  # The files have no legend. 2P, MP2P (metered) and FP2P are read as two hours, HP and QP as a half
  # and a quarter, and FP15 as 15 minutes. Any other code, such as a loading zone's, allows no stay.
  # Days that cannot be read count as every day.
  melbourne-signs:
    query: |
      SELECT CASE SUBSTRING(Restriction_Days, 1, 3) WHEN 'Tue' THEN 2 WHEN 'Wed' THEN 3 WHEN 'Thu' THEN 4
               WHEN 'Fri' THEN 5 WHEN 'Sat' THEN 6 WHEN 'Sun' THEN 7 ELSE 1 END AS firstDay,
             CASE SUBSTRING(Restriction_Days, LENGTH(Restriction_Days) - 2) WHEN 'Mon' THEN 1 WHEN 'Tue' THEN 2
               WHEN 'Wed' THEN 3 WHEN 'Thu' THEN 4 WHEN 'Fri' THEN 5 WHEN 'Sat' THEN 6 ELSE 7 END AS lastDay,
             CAST(SUBSTRING(Time_Restrictions_Start, 1, 2) AS number) * 60
               + CAST(SUBSTRING(Time_Restrictions_Start, 4, 2) AS number) AS starts,
             CAST(SUBSTRING(Time_Restrictions_Finish, 1, 2) AS number) * 60
               + CAST(SUBSTRING(Time_Restrictions_Finish, 4, 2) AS number) AS ends,
             COALESCE(CASE
               WHEN Restriction_Display LIKE '_P' THEN CAST(SUBSTRING(Restriction_Display, 1, 1) AS number) * 60
               WHEN Restriction_Display LIKE 'MP_P' OR Restriction_Display LIKE 'FP_P'
                 THEN CAST(SUBSTRING(Restriction_Display, 3, 1) AS number) * 60 END,
               CASE Restriction_Display WHEN 'HP' THEN 30 WHEN 'QP' THEN 15 WHEN 'FP15' THEN 15 ELSE 0 END) AS longest
      FROM READING

hierarchies:
  melbourne:
    type: Bay
    levels: [Zone_Number, bay]

services:
  where-is-bay:
    description: The street of a Melbourne bay
    params:
      bay: {type: text}
    query: |
      SELECT b.id, COALESCE(MIN(k.RoadSegmentDescription), MIN(z.OnStreet)) AS street
      FROM Bay b LEFT JOIN Kerb k ON k.id = b.id LEFT JOIN ZoneStreet z ON z.id = b.zone
      WHERE b.id = :bay GROUP BY b.id
