insert into book (title, author, copies) values ('Tides', 'Marsh', 1), ('Dunes', 'Marsh', 0), ('Peaks', 'Stone', 3);
