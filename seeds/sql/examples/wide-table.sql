-- A table with more columns than a 64-bit mask has bits.
CREATE TABLE wide(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,aa,ab,ac,ad,ae,af,ag,ah,ai,aj,ak,al,am,an,ao,ap,aq,ar,at,au,av,aw,ax,ay,az,ba,bb,bc,bd,be,bf,bg,bh,bi,bj,bk,bl,bm,bn,bo);
INSERT INTO wide(a, bn, bo) VALUES (1, 2, 3);
SELECT * FROM wide x JOIN wide y ON x.a = y.bo;
CREATE INDEX by_last ON wide(bo, bn);
SELECT bn FROM wide WHERE bo = 3;
SELECT bm FROM wide WHERE bo = 3;
UPDATE wide SET bo = 4 RETURNING bn;
